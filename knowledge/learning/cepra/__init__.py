"""CEPRA: learns a relation's patterns from noisy seeds.

The paper calls a seed's subject its hook and its object its target. So S_H holds the sentences that name the
subject, and S_HT those that name the object too.
"""
