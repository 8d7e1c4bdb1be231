krylith_layer(benchmark ABOVE formats)
