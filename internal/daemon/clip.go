package daemon

func (d *daemon) clipFeature() feature { return feature{} }
