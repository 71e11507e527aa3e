@file:JvmName("CleanKotlin")

import java.util.concurrent.CountDownLatch

private var total = 0L

private fun read() = ByteArray(40 shl 20)
private fun idle() = CountDownLatch(1).await()

fun nulledVariable() {
    var data: ByteArray? = read()
    total += data?.size ?: 0
    data = null
    idle()
}

fun insideRepeat() {
    repeat(3) {
        val batch = read()
        total += batch.size
    }
}
