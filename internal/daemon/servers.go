package daemon

func (d *daemon) serversFeature() feature { return feature{} }
