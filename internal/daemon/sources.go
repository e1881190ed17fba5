package daemon

func (d *daemon) sourcesFeature() feature { return feature{} }
