package daemon

func (d *daemon) digestFeature() feature { return feature{} }
