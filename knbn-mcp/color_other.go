//go:build !windows

package main

func enableColor() bool { return true }
