package daemon

func (d *daemon) packsFeature() feature { return feature{} }
