// Inline functions and coroutines, both the program's own and its libraries'.
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.sync.*

data class Order(val customer: String, val cents: Long, val items: Int)

inline fun <T> retry(times: Int, block: (Int) -> T): T {
    for (attempt in 1 until times) {
        try {
            return block(attempt)
        } catch (e: IllegalStateException) {
            println("attempt $attempt: ${e.message}")
        }
    }
    return block(times)
}

inline fun <reified T> List<Any>.countOf() = count { it is T }

fun firstLarge(orders: List<Order>): Order? {
    orders.forEach { if (it.cents > 500) return it }
    return null
}

suspend fun price(order: Order): Long {
    val before = order.cents
    delay(1)
    val tax = before / 5
    yield()
    return before + tax
}

fun main() = runBlocking {
    val orders = (1..20).map { Order("c${it % 3}", it * 70L, it % 4) }
    println(orders.groupBy { it.customer }.mapValues { (_, all) -> all.sumOf { it.cents } }.toSortedMap())
    println(orders.sortedWith(compareBy({ it.items }, { -it.cents })).take(3))
    println(firstLarge(orders))
    println(listOf(1, "a", 2.0, "b").countOf<String>())
    println(retry(3) { check(it == 3) { "not yet" }; it })
    println(buildString { repeat(3) { append(it) } }.let { it + it.reversed() })
    println(runCatching { "x".toInt() }.getOrElse { -1 })
    println("a\nb".reader().use { it.readLines() })
    println(sequence { var n = 1; while (true) { yield(n); n *= 3 } }.take(6).toList())

    println(orders.map { async(Dispatchers.Default) { price(it) } }.awaitAll().sum())
    val lock = Mutex()
    var total = 0
    coroutineScope { repeat(50) { n -> launch(Dispatchers.Default) { lock.withLock { total += n } } } }
    println(total)
    val channel = Channel<Order>(2)
    launch { try { orders.forEach { channel.send(it) } } finally { channel.close() } }
    println(channel.consumeAsFlow().filter { it.items > 0 }.map { price(it) }.fold(0L) { sum, it -> sum + it })
    println(withTimeoutOrNull(5) { awaitCancellation() })
}
