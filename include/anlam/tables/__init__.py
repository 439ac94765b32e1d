"""Operations on tables of terms and pairs, which several stages share."""
