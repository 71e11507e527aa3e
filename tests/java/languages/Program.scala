// Pattern matches, tail calls, lazy values and try as an expression, which all leave temporaries.
import scala.annotation.tailrec

sealed trait Expr
case class Num(value: Double) extends Expr
case class Ref(name: String) extends Expr
case class Op(symbol: Char, left: Expr, right: Expr) extends Expr

object Program {
  def eval(expr: Expr, env: Map[String, Double]): Double = expr match {
    case Num(value) => value
    case Ref(name) => env.getOrElse(name, throw new NoSuchElementException(name))
    case Op('*', Num(0), _) => 0
    case Op(symbol, left, right) =>
      val (a, b) = (eval(left, env), eval(right, env))
      symbol match { case '+' => a + b; case '*' => a * b; case _ => a - b }
  }

  @tailrec def gcd(a: Long, b: Long): Long = if (b == 0) a else gcd(b, a % b)

  def main(args: Array[String]): Unit = {
    lazy val env = Map("x" -> 3.0, "y" -> 4.5)
    val trees = List(Op('+', Ref("x"), Op('*', Ref("y"), Num(2))), Op('*', Num(0), Ref("z")), Ref("z"))
    for ((tree, index) <- trees.zipWithIndex) {
      val shown = index.toString + ": " + (try eval(tree, env) catch { case e: NoSuchElementException => e.getMessage })
      println(shown)
    }
    println((for (a <- 1L to 30L; b <- 1L to a if gcd(a, b) == 1) yield a * b).sum)
    println("to be or not to be".split(' ').groupBy(identity).view.mapValues(_.length).toList.sorted)
    println(LazyList.iterate(BigInt(1))(_ * 7).slice(30, 32).toVector)
  }
}
