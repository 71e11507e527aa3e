package org.spongepowered.asm.mixin;

/** Stands in for Mixin's annotation, which has the same name and retention. */
public @interface Mixin {}
