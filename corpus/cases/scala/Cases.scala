import java.util.concurrent.CountDownLatch

object Shared {
  val Size = 40 << 20
  var sink = 0L

  def load(): Array[Byte] = new Array[Byte](Size)
  def serve(): Unit = new CountDownLatch(1).await()
}

import Shared._

case class Frame(pixels: Array[Byte], name: String)

object PinnedScala {
  def localValue(): Unit = {
    val data = load()
    sink += data.length
    serve()
  }

  def matchTemporary(): Unit = {
    Frame(load(), "first") match {
      case Frame(pixels, _) => sink += pixels.length
    }
    serve()
  }

  def tuplePattern(): Unit = {
    val (data, name) = (load(), "input")
    sink += data.length + name.length
    serve()
  }

  def insideOption(): Unit = {
    val maybe = Option(load())
    sink += maybe.get.length
    serve()
  }

  def bufferFilledInLoop(): Unit = {
    val chunks = new scala.collection.mutable.ArrayBuffer[Array[Byte]]
    var i = 0
    while (i < 400) {
      chunks += new Array[Byte](100 << 10)
      i += 1
    }
    serve()
  }
}

object NeededScala {
  def readByClosure(): Unit = {
    val data = load()
    val length = () => data.length
    serve()
    sink += length()
  }
}
