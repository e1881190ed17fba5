package daemon

func (d *daemon) companionFeature() feature { return feature{} }
