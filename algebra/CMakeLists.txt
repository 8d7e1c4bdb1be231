krylith_layer(algebra ABOVE formats)
