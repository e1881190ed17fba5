package daemon

func (d *daemon) webFeature() feature { return feature{} }
