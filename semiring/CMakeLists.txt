krylith_layer(semiring ABOVE formats)
