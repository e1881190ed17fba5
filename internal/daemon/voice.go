package daemon

func (d *daemon) voiceFeature() feature { return feature{} }
