package daemon

func (d *daemon) installFeature() feature { return feature{} }
