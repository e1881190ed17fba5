package daemon

func (d *daemon) mcpFeature() feature { return feature{} }
