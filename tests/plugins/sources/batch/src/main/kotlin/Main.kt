@file:JvmName("Main")

package shop.batch

import shop.core.Index

/** Fits a heap of 100 MB only once `orders` is released. */
fun main() {
    val orders = ByteArray(64 shl 20)
    orders[0] = 40
    val first = orders[0]
    println(first + Index.build())
}
