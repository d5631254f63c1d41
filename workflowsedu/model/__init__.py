"""What a user describes: flows, cards, services, traffic and platform. Immutable and validated."""
