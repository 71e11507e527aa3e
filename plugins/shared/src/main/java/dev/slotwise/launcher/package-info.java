/**
 * What both plugins need to run the binary. Each compiles its own copy of this package, so that
 * neither has a dependency. Nothing here knows Gradle or Maven.
 */
package dev.slotwise.launcher;
