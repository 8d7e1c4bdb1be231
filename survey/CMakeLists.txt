krylith_layer(survey ABOVE formats)
