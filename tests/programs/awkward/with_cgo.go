// Built beside goroutines.go, this makes it a dynamic program whose threads come from libc.
package main

// static int answer(void) { return 42; }
import "C"
import "fmt"

func init() {
	fmt.Println(C.answer())
}
