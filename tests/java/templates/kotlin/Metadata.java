package kotlin;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stands in for the annotation that kotlinc puts on every class. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Metadata {}
