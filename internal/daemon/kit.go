package daemon

func (d *daemon) kitFeature() feature { return feature{} }
