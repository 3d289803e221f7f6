package world

type buildArea struct{}

func (w *World) addBuilds() []Case { return nil }
