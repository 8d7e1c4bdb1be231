krylith_layer(direct ABOVE ordering)
