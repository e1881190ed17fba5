package daemon

func (d *daemon) skillsFeature() feature { return feature{} }
