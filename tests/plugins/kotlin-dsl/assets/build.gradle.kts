plugins {
    java
    id("@group@")
}

slotwise {
    rewrite = providers.gradleProperty("rewrite").isPresent
}
