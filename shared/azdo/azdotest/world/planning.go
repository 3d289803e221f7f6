package world

func (w *World) addPlanning() []Case { return nil }
