plugins {
    war
    id("@group@")
}

slotwise {
    rewrite = providers.gradleProperty("rewrite").isPresent
}

dependencies {
    implementation(project(":core"))
    runtimeOnly(project(":app"))
    runtimeOnly(project(":assets"))
}
