//go:build !linux

package process

// Pin does nothing here. Only Linux lets a process's CPUs be chosen this way.
func Pin(int) {}
