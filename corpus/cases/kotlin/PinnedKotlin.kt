// Only what the compiler inlines is used, so that the cases run without Kotlin's library.
@file:JvmName("PinnedKotlin")

import java.util.concurrent.CountDownLatch

private const val SIZE = 40 shl 20
private var sink = 0L

private fun load() = ByteArray(SIZE)
private fun serve() = CountDownLatch(1).await()
private class Image(val pixels: ByteArray, val name: String = "image")

fun localValue() {
    val data = load()
    sink += data.size
    serve()
}

fun receiverOfLet() {
    load().let { sink += it.size }
    serve()
}

fun inlinedForEach() {
    Array(40) { ByteArray(1 shl 20) }.forEach { sink += it.size }
    serve()
}

fun listBuiltInline() {
    val chunks = List(400) { ByteArray(100 shl 10) }
    sink += chunks.size
    serve()
}

fun defaultArgument() {
    val image = Image(load())
    sink += image.pixels.size
    serve()
}

fun synchronizedBlock() {
    synchronized(load()) { sink++ }
    serve()
}
