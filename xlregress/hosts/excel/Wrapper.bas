Public Function $name($arguments, ParamArray options() As Variant) As Variant
    Dim extras As Variant
    extras = options
    $name = CallOls("$name", $is_table, Array($arguments), extras)
End Function
