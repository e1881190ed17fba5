package daemon

func (d *daemon) panelFeature() feature { return feature{} }
