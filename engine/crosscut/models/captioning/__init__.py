"""Describes a picture in a sentence, with a pretrained model or with the attention captioner."""
