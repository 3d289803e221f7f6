package world

type workItemArea struct{}

func (w *World) addWorkItems() []Case { return nil }
