package daemon

func (d *daemon) signInFeature() feature { return feature{} }
