package daemon

func (d *daemon) handsFeature() feature { return feature{} }
