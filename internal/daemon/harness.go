package daemon

func (d *daemon) harnessFeature() feature { return feature{} }
