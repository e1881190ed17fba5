package daemon

func (d *daemon) releaseFeature() feature { return feature{} }
