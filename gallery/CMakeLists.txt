krylith_layer(gallery ABOVE formats)
