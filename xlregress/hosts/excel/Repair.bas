Option Explicit
Option Private Module

' Makes templates and colleagues' files call this copy of the add-in.
Public Sub RepairBook(ByVal book As Object)
    Dim page As Object, linked As Boolean, wasSaved As Boolean, hadEvents As Boolean
    wasSaved = book.Saved
    hadEvents = Application.EnableEvents
    On Error Resume Next ' a protected sheet or a refused link must not keep the workbook from opening
    Application.EnableEvents = False
    linked = RepointLinks(book)
    For Each page In book.Worksheets
        RebindSheet page, linked
    Next page
    Application.EnableEvents = hadEvents
    book.Saved = wasSaved
End Sub

' Says whether the workbook has a link to the add-in. Without one, Excel has bound none of its OLS_ formulas.
Public Function RepointLinks(ByVal book As Object) As Boolean
    Dim sources As Variant, source As Variant
    sources = book.LinkSources(xlExcelLinks)
    If IsEmpty(sources) Then Exit Function
    For Each source In sources
        If LCase("/" & source) Like "*[\/]xlregress.xlam" Then
            RepointLinks = True
            If LCase(source) <> LCase(ThisWorkbook.FullName) Then book.ChangeLink source, ThisWorkbook.FullName, xlLinkTypeExcelLinks
        End If
    Next source
End Function

Public Sub RebindSheet(ByVal page As Object, ByVal linked As Boolean)
    Dim block As Object, texts As Variant, r As Long, c As Long
    If page.ProtectContents Then Exit Sub
    On Error GoTo finished ' SpecialCells fails on a sheet without formulas
    For Each block In page.UsedRange.SpecialCells(xlCellTypeFormulas).Areas
        texts = block.Formula
        If IsArray(texts) Then
            For r = 1 To UBound(texts, 1)
                For c = 1 To UBound(texts, 2)
                    If CallsOls(texts(r, c)) Then Rebind block.Cells(r, c), linked
                Next c
            Next r
        ElseIf CallsOls(texts) Then
            Rebind block, linked
        End If
    Next block
finished:
End Sub

Private Function CallsOls(ByVal formulaText As String) As Boolean
    Dim parts As Variant, functionName As Variant, i As Long
    If InStr(1, formulaText, "OLS_", vbTextCompare) = 0 Then Exit Function
    parts = Split(UCase(formulaText), """")
    For i = 0 To UBound(parts) Step 2 ' the parts outside quotation marks
        For Each functionName In FunctionNames()
            If parts(i) Like "*[!A-Z0-9_]" & functionName & "(*" Then CallsOls = True
        Next functionName
    Next i
End Function

Private Sub Rebind(ByVal target As Object, ByVal linked As Boolean)
    On Error GoTo finished ' a cell that cannot be entered again keeps its formula
    If linked And InStr(target.Formula, "_xludf.") = 0 Then
        If Not IsError(target.Value2) Then Exit Sub
        If target.Value2 <> CVErr(xlErrName) Then Exit Sub
    End If
    If target.HasArray Then
        If target.Address = target.CurrentArray.Cells(1, 1).Address Then target.CurrentArray.FormulaArray = Bare(target.FormulaArray)
    ElseIf CanSpill(target) Then
        target.Formula2 = Bare(target.Formula2)
    Else
        target.Formula = Bare(target.Formula)
    End If
finished:
End Sub

Private Function CanSpill(ByVal target As Object) As Boolean
    On Error Resume Next
    CanSpill = Len(target.Formula2) > 0
End Function

Private Function Bare(ByVal formulaText As String) As String
    Bare = Replace(formulaText, "_xludf.OLS_", "OLS_", 1, -1, vbTextCompare)
End Function
