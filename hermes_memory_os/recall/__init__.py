"""What a turn is told: standing rules, relevant facts, and corrections to what it was told before."""
