plugins {
    java
    id("@group@")
}

slotwise {
    rewrite = providers.gradleProperty("rewrite").isPresent
}

dependencies {
    implementation(project(":core"))
}
