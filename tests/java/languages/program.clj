;; Lazy sequences, protocols, macros and locks. Clojure clears its locals with dead stores.
(require '[clojure.string :as string] '[clojure.pprint :refer [pprint]] '[clojure.set :as set])

(defprotocol Shape (area [shape]))
(defrecord Square [side] Shape (area [_] (* side side)))
(defmulti describe :kind)
(defmethod describe :default [{:keys [kind]}] (str "a " (name kind)))

(defn primes [limit]
  (loop [found [] [candidate & more] (range 2 limit)]
    (cond (nil? candidate) found
          (some #(zero? (rem candidate %)) found) (recur found more)
          :else (recur (conj found candidate) more))))

(pprint (into (sorted-map) (frequencies (string/split "to be or not to be" #" "))))
(println (transduce (comp (map ->Square) (map area)) + (primes 200)) (describe {:kind :circle}))
(println (set/difference (into (sorted-set) (range 9)) (set (primes 9))))
(let [account (ref 0)]
  (dorun (pmap #(dosync (alter account + %)) (range 100)))
  (locking account (println @account (try (/ 1 0) (catch ArithmeticException e (.getMessage e))))))
;; In a small heap this ends only if nothing holds the head of the sequence.
(println (let [chunks (repeatedly 400 #(byte-array 1000000))] (reduce + (map count chunks))))
(shutdown-agents)
