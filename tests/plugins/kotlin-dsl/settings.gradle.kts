pluginManagement {
    repositories { maven("@repository@") }
    plugins { id("@group@") version "@version@" }
}
dependencyResolutionManagement { repositories { maven("@repository@") } }
buildCache { local { directory = file("../build-cache") } }
rootProject.name = "shop"
include("core", "app", "web", "assets", "batch")
