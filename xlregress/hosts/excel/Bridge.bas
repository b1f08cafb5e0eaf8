Option Explicit
Option Private Module

Public Function CallOls(ByVal functionName As String, ByVal isTable As Boolean, ByVal required As Variant, ByVal extras As Variant) As Variant
    Dim sent() As Variant, heights() As Variant, fullHeight As Long, total As Long, i As Long
    On Error GoTo failed
    total = UBound(required) + 1 + UBound(extras) + 1
    ReDim sent(0 To total + 1)
    ReDim heights(0 To total - 1)
    For i = 0 To total - 1
        fullHeight = 0
        If i <= UBound(required) Then
            sent(i + 2) = CellValues(fullHeight, required(i))
        Else
            sent(i + 2) = CellValues(fullHeight, extras(i - UBound(required) - 1))
        End If
        heights(i) = fullHeight
    Next i
    sent(0) = functionName
    sent(1) = heights
    CallOls = WithErrors(PythonServer().CallUDF("xlregress.hosts.excel.server", "call", sent))
    Exit Function
failed:
    Dim report(0 To 1, 0 To 0) As Variant
    report(0, 0) = CVErr(xlErrValue)
    report(1, 0) = Left("Python did not answer. Run: xlregress doctor. " & Err.Description, 255)
    If isTable Then CallOls = report Else CallOls = report(0, 0)
End Function

' Value2 keeps every digit of currency, and gives dates as numbers.
Private Function CellValues(ByRef fullHeight As Long, Optional ByVal given As Variant) As Variant
    Dim usedRows As Long
    If IsMissing(given) Then
        CellValues = Empty
    ElseIf Not IsObject(given) Then
        CellValues = given
    ElseIf given.Areas.Count > 1 Then
        CellValues = CVErr(xlErrValue) ' Value2 would give the first area alone
    ElseIf given.Row + given.Rows.Count - 1 < given.Worksheet.Rows.Count Then
        CellValues = given.Value2
    Else
        ' Python brings the cut columns back to one height.
        fullHeight = given.Rows.Count
        usedRows = given.Worksheet.UsedRange.Row + given.Worksheet.UsedRange.Rows.Count - given.Row
        If usedRows < 1 Then usedRows = 1
        CellValues = given.Resize(usedRows).Value2
    End If
End Function

' xlwings gives one cell as a value, and one row with one dimension.
Private Function WithErrors(ByVal result As Variant) As Variant
    Dim r As Long, c As Long
    If Not IsArray(result) Then
        result = AsCell(result)
    ElseIf HasColumns(result) Then
        For c = LBound(result, 2) To UBound(result, 2)
            For r = LBound(result, 1) To UBound(result, 1)
                If VarType(result(r, c)) = vbString Then result(r, c) = AsCell(result(r, c))
            Next r
        Next c
    Else
        For c = LBound(result) To UBound(result)
            result(c) = AsCell(result(c))
        Next c
    End If
    WithErrors = result
End Function

Private Function HasColumns(ByRef result As Variant) As Boolean
    On Error Resume Next
    HasColumns = UBound(result, 2) >= LBound(result, 2)
End Function

Private Function AsCell(ByVal item As Variant) As Variant
    AsCell = item
    If VarType(item) <> vbString Then Exit Function
    Select Case item
$errors
    End Select
End Function
