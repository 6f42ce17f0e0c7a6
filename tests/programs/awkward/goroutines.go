// Tight loops that the collector can stop only by a signal: SIGURG, the one that prun uses.
package main

import (
	"fmt"
	"runtime"
	"sync/atomic"
)

var stop int32

//go:noinline
func work(count int) int {
	sum := 0
	for i := 0; i < count; i++ {
		sum += i * i % 7
	}
	return sum
}

func main() {
	for i := 0; i < 2; i++ {
		go func() {
			for atomic.LoadInt32(&stop) == 0 {
			}
		}()
	}
	for i := 0; i < 3; i++ {
		runtime.GC()
		fmt.Println(work(30000000))
	}
	atomic.StoreInt32(&stop, 1)
	defer func() { fmt.Println(recover() != nil) }()
	var nothing *int
	fmt.Println(*nothing)
}
