// Combines a few frames into one. $FORM is `float` for their mean, and `exact` for their greatest value.

fn pixel($FRAMES) -> output_$FORM {
    return $VALUE;
}
