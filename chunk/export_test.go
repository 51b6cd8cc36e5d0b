package chunk

var Masks = masks
