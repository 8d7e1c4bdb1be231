krylith_layer(gallery ABOVE semiring)
