# The shipped appearance network: a small trunk of its own, the encoder and the head.
appearance = dict(
    trunk=dict(type="AppearanceTrunk", channels=64),
    encoder=dict(
        type="HierarchicalPartWholeEncoder",
        in_channels=64,
        strides=(8,),
        embed_dims=128,
        num_heads=4,
        pool_size=(4, 2),
    ),
    head=dict(
        type="GlobalAssociationHead", embed_dims=128, num_heads=4, banded=True, mean_of_odds=True
    ),
)
