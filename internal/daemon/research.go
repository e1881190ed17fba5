package daemon

func (d *daemon) researchFeature() feature { return feature{} }
