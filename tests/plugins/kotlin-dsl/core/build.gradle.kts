plugins {
    `java-library`
    id("@group@")
}

slotwise {
    rewrite = providers.gradleProperty("rewrite").isPresent
}
